// Counts primes on four threads. Each gets an equal share of the numbers, but large numbers take
// longer to test, so the first thread spends most of each round waiting for the last.

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 4, LIMIT = 4000000 };

static atomic_int arrivals, primes;

static int is_prime(unsigned number) {
  for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0) return 0;
  return number > 1;
}

static int count_primes(unsigned first, unsigned end) {
  int count = 0;
  for (unsigned number = first; number < end; number++)
    count += is_prime(number);
  return count;
}

// It spins, as MPI's and OpenMP's barriers do, so the waiting shows in a profile.
static void wait_for_others(int round) {
  arrivals++;
  while (arrivals < THREADS * (round + 1)) {}
}

static void *work(void *argument) {
  unsigned share = LIMIT / THREADS, first = share * (unsigned)(size_t)argument;
  for (int round = 0; round < ROUNDS; round++) {
    primes += count_primes(first, first + share);
    wait_for_others(round);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (size_t index = 0; index < THREADS; index++)
    pthread_create(&threads[index], NULL, work, (void *)index);
  for (size_t index = 0; index < THREADS; index++)
    pthread_join(threads[index], NULL);
  printf("%d primes below %d\n", primes / ROUNDS, LIMIT);
}
