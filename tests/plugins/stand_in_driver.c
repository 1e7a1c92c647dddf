// Stands in for NVIDIA's driver and for CUPTI. The device's memory is the host's, and its clock only counts
// what the work is said to take. Work on a non-blocking stream is put off until somebody waits for it.
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  void (*host)(void*);
  void *to, *from;
  size_t bytes;
  int doubles;
} Work;

typedef struct {
  uint32_t kind, before_the_times[3];
  uint64_t start, end, before_the_name[9];
  const char* name;
} Record;

enum { busy = 2, most_records = 2048 };
static Work queues[2][256];
static int lengths[2];
static Record records[most_records];
static size_t recorded;
static uint64_t now = 1;
static int is_cold, is_timing, slowed_ticks;
static void (*lend)(Record**, size_t*, size_t*);
static void (*deliver)(void*, uint32_t, Record*, size_t, size_t);

static void take(const char* kernel, uint64_t nanoseconds) {
  const uint64_t end = now + nanoseconds * (slowed_ticks > 0 ? 2 : 1);
  if (recorded < most_records)
    records[recorded++] = (Record){.kind = kernel ? 10 : 1, .start = now, .end = end, .name = kernel};
  now = end;
}

// A nanosecond a byte, and twice that from a cold cache.
static void run(Work work) {
  if (work.host) {
    work.host(work.to);
    return;
  }
  memmove(work.to, work.from, work.bytes);
  for (size_t i = 0; work.doubles && i < work.bytes / sizeof(float); ++i) ((float*)work.to)[i] *= 2;
  take(work.doubles ? "twice" : NULL, work.bytes * (is_cold ? 2 : 1));
  is_cold = 0;
}

static int enqueue(size_t stream, Work work) {
  if (stream < busy)
    run(work);
  else
    queues[stream - busy][lengths[stream - busy]++] = work;
  return 0;
}

int twice(size_t stream, void* x, void* y, size_t bytes) {
  return enqueue(stream, (Work){0, y, x, bytes, 1});
}

// Halves the clock's rate until so many more ticks have measured it, once one has seen the full rate.
void throttle(int ticks) { slowed_ticks = is_timing ? ticks : 0; }

int cuCtxSynchronize(void) {
  for (int queue = 0; queue < 2; lengths[queue++] = 0)
    for (int i = 0; i < lengths[queue]; ++i) run(queues[queue][i]);
  return 0;
}

int cuMemcpyAsync(void* to, void* from, size_t bytes, size_t stream) {
  return enqueue(stream, (Work){0, to, from, bytes, 0});
}

int cuLaunchHostFunc(size_t stream, void (*host)(void*), void* data) {
  return enqueue(stream < busy ? busy : stream, (Work){host, data, 0, 0, 0});
}

int cuStreamSynchronize(size_t stream) { return stream < busy ? 0 : cuCtxSynchronize(); }

int cuStreamCreate(size_t* stream, unsigned non_blocking) {
  *stream = non_blocking ? busy : 1;
  return 0;
}

int cuMemAlloc_v2(void** memory, size_t bytes) {
  return bytes > 1U << 26U || posix_memalign(memory, 256, bytes) ? 2 : 0;
}

int cuMemFree_v2(void* memory) {
  free(memory);
  return 0;
}

int cuMemsetD8Async(void* memory, char byte, size_t bytes) {
  memset(memory, byte, bytes);
  return 0;
}

// The same number for all, which makes it a Hopper or another card.
int cuDeviceGetAttribute(int* value) {
  *value = getenv("STAND_IN_IS_HOPPER") ? 9 : 8;
  return 0;
}

// It keeps each source, for a test to assemble.
int cuModuleLoadData(void* module, const char* source) {
  static int count;
  char name[32];
  snprintf(name, sizeof name, "module-%d.ptx", count++);
  FILE* file = fopen(name, "w");
  return !module || !file || fputs(source, file) < 0 || fclose(file);
}

int cuModuleGetFunction(const char** function, void* module, const char* name) {
  (void)module;
  *function = name;
  return 0;
}

int cuLaunchKernel(const char* name) {
  take(name, 1000);
  is_cold |= strcmp(name, "ulpgate_evict") == 0;
  if (strcmp(name, "ulpgate_tick") == 0) {
    is_timing = 1;
    slowed_ticks -= slowed_ticks > 0;
  }
  return 0;
}

int cuptiActivityRegisterCallbacks(void (*request)(Record**, size_t*, size_t*),
                                   void (*complete)(void*, uint32_t, Record*, size_t, size_t)) {
  lend = request;
  deliver = complete;
  return getenv("STAND_IN_IS_PROFILED") != NULL;
}

int cuptiActivityFlushAll(void) {
  Record* buffer = NULL;
  size_t bytes = 0;
  size_t most = 0;
  lend(&buffer, &bytes, &most);
  memcpy(buffer, records, recorded * sizeof(Record));
  deliver(NULL, 0, buffer, bytes, recorded * sizeof(Record));
  recorded = 0;
  return 0;
}

int cuptiActivityGetNextRecord(Record* buffer, size_t used, Record** record) {
  *record = *record ? *record + 1 : buffer;
  return *record == buffer + used / sizeof(Record);
}

int cuInit(void) { return 0; }
int cuDeviceGet(void) { return 0; }
int cuDevicePrimaryCtxRetain(void) { return 0; }
int cuCtxSetCurrent(void) { return 0; }
int cuCtxGetDevice(void) { return 0; }
int cuDeviceGetName(void) { return 0; }
int cuDriverGetVersion(void) { return 0; }
int cuStreamQuery(void) { return 0; }
int cuptiActivityEnable(void) { return 0; }
int cuptiGetResultString(void) { return 0; }
// NOLINTEND(readability-identifier-naming)
