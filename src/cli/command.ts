/** One option of a sub-command. */
export interface Option {
  type: 'boolean' | 'string';
  short?: string;
  multiple?: boolean;
  /** What the help calls its value. */
  value?: string;
  description: string;
}

/** One sub-command of `cl4ts`. */
export interface Command {
  /** One line, for the list of commands. */
  summary: string;
  /** What the help calls its one argument. Absent when it takes none. */
  operand?: string;
  options: Record<string, Option>;
  /** Resolves to the exit status. A rejection's message is printed, and the status is 1. */
  run(options: Readonly<Record<string, unknown>>, operand: string): Promise<number>;
}
