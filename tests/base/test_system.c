// Cgroup limits, read from a made-up directory tree.

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"
#include "check.h"

static void write_file(const char* path, const char* text) {
  FILE* file = fopen(path, "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char* path, const struct stat* status, int kind, struct FTW* where) {
  (void)status, (void)kind, (void)where;
  return remove(path);
}

static void check_limits(const char* membership, int cores, double bytes) {
  write_file("membership", membership);
  shoal_limits limits = shoal_cgroup_limits("membership", ".");
  CHECK(limits.cores == cores && limits.bytes == bytes);
}

int main(void) {
  char root[] = "cgroups-XXXXXX";
  CHECK(mkdtemp(root) && chdir(root) == 0);
  CHECK(mkdir("job", 0700) == 0 && mkdir("job/task", 0700) == 0 && mkdir("cpu,cpuacct", 0700) == 0);
  check_limits("0::/job/task\n", INT_MAX, INFINITY);
  check_limits("nonsense\n\n:\n", INT_MAX, INFINITY);

  // cgroup v2, where a parent's limit applies to its children
  write_file("job/task/cpu.max", "max 100000\n");
  write_file("job/task/memory.max", "max\n");
  write_file("job/cpu.max", "250000 100000\n");
  write_file("job/memory.max", "4096\n");
  check_limits("0::/job/task\n", 3, 4096);

  // cgroup v1 in a container, which sees its own cgroup as the root
  write_file("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write_file("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  check_limits("3:cpu,cpuacct:/docker/abc\n", INT_MAX, INFINITY);
  write_file("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  check_limits("3:cpu,cpuacct:/docker/abc\n", 1, INFINITY);

  CHECK(chdir("..") == 0 && nftw(root, remove_entry, 8, FTW_DEPTH) == 0);
  CHECK(shoal_system_limits().cores >= 1 && isfinite(shoal_system_limits().bytes));
  return 0;
}
