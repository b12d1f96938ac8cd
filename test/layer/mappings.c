/* Pairs each map with its unmap. The guards call these, with a null `mem` for SVM. */
#include "layer.h"

typedef struct Mapping {
  cl_mem mem;
  const void *pointer;
  struct Mapping *next;
} Mapping;

static Mapping *mappings;

static Mapping **link_to(cl_mem mem, const void *pointer) {
  Mapping **link = &mappings;
  while (*link && ((*link)->mem != mem || (*link)->pointer != pointer)) link = &(*link)->next;
  return link;
}

void mapped(cl_mem mem, const void *pointer) {
  LOCKED;
  Mapping *mapping = malloc(sizeof *mapping);
  *mapping = (Mapping){mem, pointer, mappings};
  mappings = mapping;
  live[MAPPING]++;
}

void use_mapping(Call *call, cl_mem mem, const void *pointer) {
  LOCKED;
  if (!*link_to(mem, pointer)) violation(call, CL_INVALID_VALUE, "%p is not mapped", pointer);
}

void unmapped(cl_mem mem, const void *pointer) {
  LOCKED;
  Mapping **link = link_to(mem, pointer), *mapping = *link;
  *link = mapping->next;
  free(mapping);
  live[MAPPING]--;
}
