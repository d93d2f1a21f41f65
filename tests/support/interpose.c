// Loaded into the command with LD_PRELOAD, so that a test can stop it at an exact point.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The process sends itself SIGNAL_NUMBER when it is first about to replace the file SIGNAL_BEFORE.
int rename(const char *from, const char *to) {
  static int is_sent;
  const char *watched = getenv("SIGNAL_BEFORE");
  if (watched && strcmp(to, watched) == 0 && !is_sent) {
    is_sent = write(2, "signal\n", 7);
    raise(atoi(getenv("SIGNAL_NUMBER")));
  }
  int (*real)(const char *, const char *) = dlsym(RTLD_NEXT, "rename");
  return real(from, to);
}

// Jobs in containers all have the same process id.
pid_t getpid(void) { return getenv("SAME_PID") ? 1 : syscall(SYS_getpid); }
