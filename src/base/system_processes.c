#include "base/system_processes.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system.h"

enum { NANOS_PER_MS = 1000000, WATCH_MS = 1000 };

int shoal_anonymous_file(void) {
#ifdef __linux__
  return memfd_create("shoal", MFD_CLOEXEC);
#else
  char name[] = "/tmp/shoal-XXXXXX";
  int file = mkostemp(name, O_CLOEXEC);
  if (file >= 0) unlink(name);
  return file;
#endif
}

void* shoal_map(int file, size_t bytes) {
  if (file >= 0 && ftruncate(file, (off_t)bytes) != 0) return NULL;
  int flags = file >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void shoal_unmap(void* memory, size_t bytes) {
  munmap(memory, bytes);
}

void shoal_wake(int socket) {
  // if it fails, the peer has unread bytes or is gone
  while (send(socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
}

// Reads what has woken a socket, and returns whether it is closed.
static bool drain(int socket) {
  char bytes[64];
  ssize_t count = recv(socket, bytes, sizeof bytes, MSG_DONTWAIT);
  return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
}

void shoal_sleep_on(struct pollfd* sockets, size_t count, int64_t deadline) {
  int64_t nanos = deadline - shoal_now();
  int timeout_ms = deadline == SHOAL_NEVER ? -1 : nanos > 0 ? (int)(nanos / NANOS_PER_MS) + 1 : 0;
  for (size_t i = 0; i < count; i++) sockets[i] = (struct pollfd){sockets[i].fd, POLLIN};
  if (poll(sockets, (nfds_t)count, timeout_ms) <= 0) return;
  for (size_t i = 0; i < count; i++) {
    sockets[i].revents = sockets[i].revents && drain(sockets[i].fd) ? POLLHUP : 0;
  }
}

void shoal_never_preempt(void) {
#ifdef __linux__
  if (sched_getscheduler(0) == SCHED_OTHER)
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
#endif
}

bool shoal_has_ended(int process) {
  siginfo_t info = {0};
  if (waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return errno == ECHILD;
  return info.si_pid != 0;
}

typedef struct watch {
  int parent;
  int socket;
  int grace_ms;
} watch;

// The socket closes with the parent, unless a fork of that has it too.
static void* wait_for_parent(void* context) {
  const watch* self = context;
  struct pollfd socket = {self->socket};
  while (getppid() == self->parent && poll(&socket, 1, WATCH_MS) <= 0) continue;
  shutdown(self->socket, SHUT_RDWR);
  for (int64_t end = shoal_deadline(self->grace_ms); shoal_now() < end;)
    poll(NULL, 0, WATCH_MS / 10);
  kill(0, SIGKILL);
  return NULL;
}

int shoal_watch_parent(int parent, int socket, int grace_ms) {
  static watch only;
  only = (watch){parent, socket, grace_ms};
  pthread_t thread;
  int code = pthread_create(&thread, NULL, wait_for_parent, &only);
  return code ? code : pthread_detach(thread);
}
