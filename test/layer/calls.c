/* The log of calls, the injected failure, and the list of violations. */
#include "layer.h"
#include <stdarg.h>

enum { REMEMBERED_CALLS = 1 << 20, KEPT_VIOLATIONS = 100 };

static const char *names[REMEMBERED_CALLS];
static long call_count;
static long failing_call; /* The value of call_count at which to fail, or 0. */
static cl_int failure;
static const char *failed_name;
static char *violations[KEPT_VIOLATIONS];
static int violation_count;

Call enter(const char *name) {
  LOCKED;
  names[call_count++ % REMEMBERED_CALLS] = name;
  if (call_count != failing_call) return (Call){name};
  failed_name = name;
  return (Call){name, failure};
}

void violation(Call *call, cl_int error, const char *format, ...) {
  LOCKED;
  call->error = error;
  call->violated = true;
  if (violation_count == KEPT_VIOLATIONS) return;
  char text[200];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  if (asprintf(&violations[violation_count++], "%s: %s", call->name, text) < 0) abort();
}

void print_violations(FILE *out) {
  for (int i = 0; i < violation_count; i++) fprintf(out, "%s\"%s\"", i ? "," : "", violations[i]);
}

EXPORT void layer_clear_violations(void) {
  LOCKED;
  while (violation_count) free(violations[--violation_count]);
}

/* n counts from 1; 0 disarms. */
EXPORT void layer_fail_nth(long n, cl_int error) {
  LOCKED;
  failing_call = n ? call_count + n : 0;
  failure = error;
  failed_name = NULL;
}

EXPORT const char *layer_failed_call(void) { return failed_name; }
EXPORT long layer_call_count(void) { return call_count; }
EXPORT const char *layer_call_name(long index) {
  return index < call_count - REMEMBERED_CALLS ? "(forgotten)" : names[index % REMEMBERED_CALLS];
}
