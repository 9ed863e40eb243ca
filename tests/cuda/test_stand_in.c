// The stand-in driver must catch the mistakes that the other tests rely on it to catch.

#include <cuda.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/add_kernel.h"
#include "cuda/stand_in/stand_in.h"

enum { COUNT = 4, BYTES = COUNT * sizeof(int32_t) };

static CUstream stream;
static CUdeviceptr on_device;
static int32_t* pinned;

// Adds 1 to each of `count` integers.
static CUresult launch(const char* ptx, CUdeviceptr from, CUdeviceptr to, unsigned count) {
  char* text = strdup(ptx);  // the copy is aligned, as the driver needs
  CUmodule module = NULL;
  CUfunction add = NULL;
  CUresult result = cuModuleLoadData(&module, text);
  free(text);
  if (result) return result;
  CHECK(!cuModuleGetFunction(&add, module, "add"));
  void* parameters[] = {&from, &to, &(int32_t){1}};
  return cuLaunchKernel(add, count, 1, 1, 1, 1, 1, 0, stream, parameters, NULL);
}

static void test_work_waits_until_it_is_waited_for(void) {
  memset(pinned, 0, BYTES);
  CHECK(!cuMemcpyHtoDAsync(on_device, pinned, BYTES, stream));
  CHECK(!launch(PLAIN_ADD_PTX, on_device, (uintptr_t)pinned, COUNT));
  CUevent event = NULL;
  CHECK(!cuEventCreate(&event, 0) && !cuEventRecord(event, stream));
  CHECK(!launch(PLAIN_ADD_PTX, (uintptr_t)pinned, (uintptr_t)pinned, COUNT));

  pinned[0] = 10;  // the copy is still pending, so it sees this write
  CHECK(pinned[1] == 0);
  CHECK(!cuEventSynchronize(event) && pinned[0] == 11 && pinned[1] == 1);
  CHECK(!cuStreamSynchronize(stream) && pinned[1] == 2);
  CHECK(!cuEventDestroy(event));
}

static void* wait_for_the_context(void* unused) {
  stand_in_enter(0);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  stand_in_leave();
  return unused;
}

static void test_forbidden_calls_invalidate_a_capture(void) {
  stand_in_begin_capture(stream);
  run_together(1, wait_for_the_context, NULL);
  CHECK(stand_in_end_capture(stream, 0) == -1);

  stand_in_begin_capture(stream);
  CHECK(cuMemAlloc(&(CUdeviceptr){0}, 1) == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  CHECK(stand_in_end_capture(stream, 0) == -1);
}

static void test_code_for_another_card_or_driver_is_refused(void) {
  CHECK(launch(ADD_PTX("8.8", "sm_100"), 0, 0, 1) == CUDA_ERROR_NO_BINARY_FOR_GPU);
  CHECK(launch(ADD_PTX("8.0", "sm_80a"), 0, 0, 1) == CUDA_ERROR_NO_BINARY_FOR_GPU);
  CHECK(launch(ADD_PTX("99.0", "sm_80"), 0, 0, 1) == CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
}

static void check_stop(pid_t child, FILE* log, const char* words) {
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
  char said[512] = "";
  rewind(log);
  CHECK(fgets(said, sizeof said, log) && strstr(said, words) && fclose(log) == 0);
}

// Checks that a mistake, made in a child process, aborts that process with these words.
#define CHECK_STOPS(mistake, words)            \
  do {                                         \
    FILE* log = tmpfile();                     \
    pid_t child = fork();                      \
    if (child == 0) {                          \
      dup2(fileno(log), STDERR_FILENO);        \
      (void)(mistake);                         \
      _exit((int)cuStreamSynchronize(stream)); \
    }                                          \
    check_stop(child, log, words);             \
  } while (0)

static CUdeviceptr on_the_other_device(void) {
  CUdeviceptr address = 0;
  stand_in_enter(1);
  CHECK(!cuMemAlloc(&address, BYTES));
  stand_in_leave();
  return address;
}

// A kernel of one instruction.
#define ONLY(instruction) \
  ".version 8.0\n.target sm_80\n.entry add() { .reg .b32 %r; " instruction " }"

static void test_bad_work_stops_the_process(void) {
  const char* add = PLAIN_ADD_PTX;
  static int32_t pageable[COUNT];
  CHECK_STOPS(launch(add, on_device, on_device, COUNT + 1), "illegal address");
  CHECK_STOPS(launch(add, on_device + 2, on_device, 1), "misaligned address");
  CHECK_STOPS(launch(add, (uintptr_t)pageable, on_device, 1), "illegal address");
  CHECK_STOPS(launch(add, on_the_other_device(), on_device, 1), "illegal address");
  CHECK_STOPS(cuMemcpyHtoDAsync(on_device + 4, pinned, BYTES, stream), "by a copy");
  CHECK_STOPS(cuMemcpyHtoDAsync(on_device, pinned, BYTES, stream) || cuMemFreeHost(pinned),
              "by a copy");
  CHECK_STOPS(cuMemFree(on_device + 4), "is not an allocation");
  CHECK_STOPS(launch(ONLY("add.odd.u32 %r, 1, 1;"), 0, 0, 1),
              "add.odd.u32, which is not supported");
  CHECK_STOPS(launch(ONLY("red.global.add.v2.f32 [0], {%r, %r};"), 0, 0, 1), "not supported");
}

int main(void) {
  stand_in_enter(0);
  stream = stand_in_stream(0);
  CHECK(!cuMemAlloc(&on_device, BYTES));
  CHECK(!cuMemHostAlloc((void**)&pinned, BYTES,
                        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
  test_bad_work_stops_the_process();
  test_work_waits_until_it_is_waited_for();
  test_forbidden_calls_invalidate_a_capture();
  test_code_for_another_card_or_driver_is_refused();
  CHECK(!cuMemFree(on_device) && !cuMemFreeHost(pinned) && !stand_in_live());
  stand_in_leave();
  return 0;
}
