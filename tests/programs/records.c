/* Structures with bit-fields, passed by value, in a hash table; and a sparse switch. */
#include "program.h"

enum { SLOTS = 8192, KEYS = 6000 };

typedef struct Account {
  uint32_t key;
  unsigned is_used : 1, is_frozen : 1, visits : 10, region : 5;
  signed mood : 7;
  int64_t balance;
} Account;

static Account accounts[SLOTS];

Account *look_up(uint32_t key) {
  uint32_t slot = key * 2654435761U >> 19;
  while (accounts[slot].is_used && accounts[slot].key != key) slot = (slot + 1) % SLOTS;
  if (!accounts[slot].is_used)
    accounts[slot] = (Account){.key = key, .is_used = 1, .region = key % 23};
  return &accounts[slot];
}

__attribute__((noinline)) Account apply(Account account, int action, int32_t amount) {
  account.visits++;
  switch (action) {
  case 1:
  case 10:
  case 100: account.balance += amount; break;
  case 200: account.balance -= amount; break;
  case 301: account.is_frozen ^= 1; break;
  case 404: account.mood = amount % 60; break;
  case 5000: account.balance += account.is_frozen ? 0 : account.balance / 16; break;
  case -7: account.region = (account.region + 5) & 31; break;
  default: account.balance += account.mood * account.region;
  }
  return account;
}

int main(void) {
  static const int16_t actions[] = {1, 10, 100, 200, 301, 404, 5000, -7, 9, 1000};
  uint32_t state = opaque(14);
  for (int i = 0; i < 60000; i++) {
    Account *account = look_up(next_random(&state) % KEYS * 7919);
    *account = apply(*account, actions[(state >> 16) % 10], (int32_t)state >> 4);
  }
  uint32_t checksum = 0;
  uint32_t visits = 0;
  for (int i = 0; i < SLOTS; i++) {
    visits += accounts[i].visits;
    checksum = mix(checksum, (uint32_t)(accounts[i].balance >> 7) + (uint32_t)accounts[i].mood);
  }
  REQUIRE(visits == 60000);
  return finish(checksum, 0x62da7663);
}
