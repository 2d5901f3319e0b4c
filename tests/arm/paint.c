/* Writes the images that the decoders are tried on: every PNG filter, and JPEGs with and without
 * subsampled colour. */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { WIDTH = 83, HEIGHT = 59 };

int main(void) {
  static unsigned char pixels[WIDTH * HEIGHT * 4];
  for (unsigned i = 0; i < sizeof pixels; i++)
    pixels[i] = (unsigned char)(i % 251 < 90 ? i / 7 : i * i >> 9);
  int is_written = stbi_write_jpg("rough.jpg", WIDTH, HEIGHT, 3, pixels, 40) &&
                   stbi_write_jpg("fine.jpg", WIDTH, HEIGHT, 3, pixels, 95);
  for (int filter = 0; filter < 5; filter++) {
    char name[] = {(char)('0' + filter), '.', 'p', 'n', 'g', 0};
    stbi_write_force_png_filter = filter;
    is_written &= stbi_write_png(name, WIDTH, HEIGHT, filter % 4 + 1, pixels, 0) != 0;
  }
  return !is_written;
}
