// The ptxas that XLA finds: it runs the real one, and keeps the PTX of the cubin. See ../images.h.
//
// XLA runs it for each program, where a script's start-up would double the cost.

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/crc.h"
#include "check.h"

typedef struct content {
  char* bytes;
  size_t size;
} content;

static content read_file(const char* path) {
  struct stat facts;
  FILE* file = fopen(path, "rb");
  CHECK(file && fstat(fileno(file), &facts) == 0);
  content read = {malloc((size_t)facts.st_size), (size_t)facts.st_size};
  CHECK(read.bytes && fread(read.bytes, 1, read.size, file) == read.size && fclose(file) == 0);
  return read;
}

// Another process may be reading the same file, so it appears whole.
static void keep(content cubin, content ptx) {
  char path[4096];
  char draft[4200];
  (void)snprintf(path, sizeof path, "%s/%zu-%u.ptx", getenv("STAND_IN_PTX_DIR"), cubin.size,
                 shoal_crc32(0, cubin.bytes, cubin.size));
  (void)snprintf(draft, sizeof draft, "%s.%d", path, getpid());
  FILE* file = fopen(draft, "wb");
  CHECK(file && fwrite(ptx.bytes, 1, ptx.size, file) == ptx.size && fclose(file) == 0);
  CHECK(rename(draft, path) == 0);
  free(cubin.bytes);
  free(ptx.bytes);
}

// XLA gives the input first.
int main(int count, char** arguments) {
  pid_t child = 0;
  int status = 0;
  const char* real = getenv("STAND_IN_REAL_PTXAS");
  CHECK(real && posix_spawn(&child, real, NULL, NULL, arguments, environ) == 0);
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  for (int i = 2; !status && i + 1 < count; i++) {
    if (strcmp(arguments[i], "-o") == 0) keep(read_file(arguments[i + 1]), read_file(arguments[1]));
  }
  return WEXITSTATUS(status);
}
