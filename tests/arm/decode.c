/* Prints the size and a checksum of each image, decoded to every number of channels. */
#include <stdio.h>

#include <stb/stb_image.h>

int main(int count, char **paths) {
  for (int i = 1; i < count; i++)
    for (int wanted = 0; wanted <= 4; wanted++) {
      int width, height, channels;
      unsigned char *pixels = stbi_load(paths[i], &width, &height, &channels, wanted);
      if (!pixels) {
        printf("refused: %s\n", stbi_failure_reason());
        continue;
      }
      unsigned sum = 0;
      for (int k = 0; k < width * height * (wanted ? wanted : channels); k++)
        sum = sum * 16777619 + pixels[k];
      printf("%dx%dx%d %08x\n", width, height, channels, sum);
      stbi_image_free(pixels);
    }
  return 0;
}
