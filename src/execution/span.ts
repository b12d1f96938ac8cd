/** Some bytes of an allocation. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Whether two spans have a byte in common. */
export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;
