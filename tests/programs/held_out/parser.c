/* Printing random expressions, and reading them back by recursive descent. */
#include "../program.h"

typedef enum Token { END, NUMBER, OPEN, CLOSE, PLUS, MINUS, TIMES, XOR } Token;

typedef struct Parser {
  const char *next;
  Token token;
  uint32_t number;
} Parser;

static char text[1 << 16];

static uint32_t combine(Token token, uint32_t a, uint32_t b) {
  return token == PLUS ? a + b : token == MINUS ? a - b : token == TIMES ? a * b : a ^ b;
}

uint32_t generate(char **out, uint32_t *state, int depth) {
  uint32_t choice = next_random(state);
  if (choice % 5 == 0) *(*out)++ = ' ';
  if (!depth || choice >> 29 == 0) {
    for (int shift = 8; shift >= 0; shift -= 4)
      *(*out)++ = "0123456789abcdef"[choice >> shift & 15];
    return choice & 0xfff;
  }
  *(*out)++ = '(';
  uint32_t left = generate(out, state, depth - 1);
  *(*out)++ = "+-*^"[choice & 3];
  uint32_t right = generate(out, state, depth - 1);
  *(*out)++ = ')';
  return combine(PLUS + (choice & 3), left, right);
}

static int digit_value(char c) {
  return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static Token scan(Parser *parser) {
  while (*parser->next == ' ') parser->next++;
  switch (*parser->next++) {
  case '\0': return END;
  case '(': return OPEN;
  case ')': return CLOSE;
  case '+': return PLUS;
  case '-': return MINUS;
  case '*': return TIMES;
  case '^': return XOR;
  default: break;
  }
  parser->number = 0;
  for (parser->next--; digit_value(*parser->next) >= 0; parser->next++)
    parser->number = parser->number * 16 + (uint32_t)digit_value(*parser->next);
  return NUMBER;
}

uint32_t parse(Parser *parser, int least) {
  static const int8_t precedence[] = {[PLUS] = 2, [MINUS] = 2, [TIMES] = 3, [XOR] = 1};
  bool is_nested = scan(parser) == OPEN;
  uint32_t value = is_nested ? parse(parser, 1) : parser->number;
  REQUIRE(!is_nested || parser->token == CLOSE);
  for (parser->token = scan(parser); precedence[parser->token] >= least;) {
    Token token = parser->token;
    value = combine(token, value, parse(parser, precedence[token] + 1));
  }
  return value;
}

int main(void) {
  uint32_t state = opaque(22);
  uint32_t checksum = 0;
  for (int round = 0; round < 100; round++) {
    char *end = text;
    uint32_t value = generate(&end, &state, 10);
    *end = '\0';
    REQUIRE(parse(&(Parser){.next = text}, 1) == value);
    checksum = mix(checksum, value);
  }
  return finish(checksum, 0x39db6959);
}
