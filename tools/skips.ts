/** The part of vitest's JSON report that says what ran. */
export interface TestReport {
  testResults: { name: string; assertionResults: { fullName: string; status: string }[] }[];
}

/** The tests that some report lists and none ran. */
export function neverRun(reports: readonly TestReport[]): string[] {
  const tests = reports.flatMap(({ testResults }) =>
    testResults.flatMap(({ name, assertionResults }) =>
      assertionResults.map(({ fullName, status }) => ({ id: `${name} > ${fullName}`, status })),
    ),
  );
  const ids = new Set(tests.map(({ id }) => id));
  for (const { id, status } of tests) if (status === 'passed' || status === 'failed') ids.delete(id);
  return [...ids];
}
