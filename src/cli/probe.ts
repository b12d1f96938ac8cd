// The child process of `inChild`. Its arguments are a task's name and, as JSON, the task's arguments.
import type { Reply } from './child.js';
import type { Tasks } from './tasks.js';
import { messageOf } from './text.js';

async function perform(name: keyof Tasks, args: unknown[]): Promise<Reply<unknown>> {
  try {
    // Imported here, so that a koffi that cannot load is reported as itself, and not as a broken driver.
    const { tasks } = await import('./tasks.js');
    return { value: await Reflect.apply(tasks[name], undefined, args) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

const [name, args] = process.argv.slice(2);
process.send!(await perform(name as keyof Tasks, JSON.parse(args!)), () => process.disconnect());
