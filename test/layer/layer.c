/* What the loader calls, and the report. */
#include "layer.h"

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static cl_icd_dispatch table;
static Stage *providers[16];
static int provider_count;
static bool judging;

int lock(void) { return pthread_mutex_lock(&mutex); }
void unlock(int *locked) { pthread_mutex_unlock(&mutex); }
void add_provider(Stage *install) { providers[provider_count++] = install; }

static bool enabled(const char *variable) {
  const char *value = getenv(variable);
  return value && strcmp(value, "1") == 0;
}

EXPORT cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret) {
  if (name != CL_LAYER_API_VERSION || (value && size < sizeof(cl_layer_api_version))) return CL_INVALID_VALUE;
  if (value) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
  if (size_ret) *size_ret = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_ret,
                          const cl_icd_dispatch **table_ret) {
  const cl_uint known = sizeof table / sizeof(void *);
  *entries_ret = entries < known ? entries : known;
  *table_ret = &table;
  memcpy(&table, target, *entries_ret * sizeof(void *));
  if (enabled("CL4TS_LAYER_NOOP")) {
    install_noop(&table);
    return CL_SUCCESS;
  }
  if (enabled("CL4TS_LAYER_1_2")) {
    install_old_version(&table);
    return CL_SUCCESS;
  }
  for (int i = 0; i < provider_count; i++) providers[i](&table);
  install_objects(&table);
  install_svm(&table);
  install_kernels(&table);
  install_guards(&table);
  judging = true;
  return CL_SUCCESS;
}

EXPORT bool layer_judging(void) { return judging; }

/* JSON, valid until the next call: {"live": {kind: count, ...}, "violations": [text, ...]}. */
EXPORT const char *layer_report(void) {
  static char *text;
  static size_t length;
  LOCKED;
  free(text);
  FILE *out = open_memstream(&text, &length);
  fputs("{\"live\":{", out);
  for (int kind = 0, printed = 0; kind < KINDS; kind++)
    if (live[kind]) fprintf(out, "%s\"%s\":%ld", printed++ ? "," : "", kind_names[kind], live[kind]);
  fputs("},\"violations\":[", out);
  print_violations(out);
  fputs("]}", out);
  fclose(out);
  return text;
}

__attribute__((destructor)) static void report_at_exit(void) {
  if (judging && enabled("CL4TS_LAYER_REPORT")) fprintf(stderr, "cl4ts-layer: %s\n", layer_report());
}
