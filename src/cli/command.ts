/** One sub-command of `cl4ts`. */
export interface Command {
  /** One line, for the list of commands. */
  summary: string;
  /** The arguments that follow the options, as the help shows them. Absent when there are none. */
  operands?: string;
  options: Record<string, { type: 'boolean' | 'string'; short?: string; multiple?: boolean; description: string }>;
  /** Resolves to the exit status. A rejection's message is printed, and the status is 1. */
  run(options: Readonly<Record<string, unknown>>, operands: readonly string[]): Promise<number>;
}
