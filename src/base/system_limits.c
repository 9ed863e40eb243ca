// How many cores and how much memory this process may use. system.h declares these.

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"

enum { PATH_SIZE = 1024 };

// Returns the first or second number in a file, or infinity if it is absent, "max" or -1.
static double read_limit(const char* folder, const char* name, int position) {
  char text[2 * PATH_SIZE];
  (void)snprintf(text, sizeof text, "%s/%s", folder, name);
  FILE* file = fopen(text, "re");
  if (!file) return INFINITY;
  char* next = fgets(text, sizeof text, file);
  (void)fclose(file);

  double number = 0;
  for (int i = 0; next && i <= position; i++) number = strtod(next, &next);
  return number > 0 ? number : INFINITY;
}

static void limit_cores(shoal_limits* limits, double cores) {
  if (cores > 0 && cores < limits->cores) limits->cores = (int)ceil(cores);
}

// Applies the limits of one cgroup, under the file names of both cgroup v1 and v2. With no CPU
// quota the share is infinite or NaN, and neither limits anything.
static void apply_cgroup(shoal_limits* limits, const char* folder) {
  double share_v2 = read_limit(folder, "cpu.max", 0) / read_limit(folder, "cpu.max", 1);
  double share_v1 =
      read_limit(folder, "cpu.cfs_quota_us", 0) / read_limit(folder, "cpu.cfs_period_us", 0);
  limit_cores(limits, share_v2);
  limit_cores(limits, share_v1);
  limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.max", 0));
  limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.limit_in_bytes", 0));
}

shoal_limits shoal_cgroup_limits(const char* membership, const char* mount) {
  shoal_limits limits = {INT_MAX, INFINITY};
  FILE* file = fopen(membership, "re");
  if (!file) return limits;

  // each line reads number:controllers:path, and version 2 names no controllers
  char line[PATH_SIZE];
  while (fgets(line, sizeof line, file)) {
    char* controllers = strchr(line, ':');
    char* path = controllers ? strchr(++controllers, ':') : NULL;
    if (!path) continue;
    *path++ = '\0';
    path[strcspn(path, "\n")] = '\0';
    if (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory")) continue;

    // walk up the hierarchy, as the limits of every ancestor apply too
    for (char* end = path + strlen(path); end; end = strrchr(path, '/')) {
      *end = '\0';
      char folder[PATH_SIZE];
      int length = snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, path);
      if (length < PATH_SIZE) apply_cgroup(&limits, folder);
    }
  }
  (void)fclose(file);
  return limits;
}

shoal_limits shoal_system_limits(void) {
  shoal_limits limits = shoal_cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
  long pages = sysconf(_SC_PHYS_PAGES);
  if (pages > 0) limits.bytes = fmin(limits.bytes, (double)pages * (double)sysconf(_SC_PAGESIZE));
  limit_cores(&limits, fmax(1, (double)sysconf(_SC_NPROCESSORS_ONLN)));
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    limit_cores(&limits, CPU_COUNT(&allowed));
  }
#endif
  return limits;
}
