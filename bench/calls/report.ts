import type { Case, Group } from './cases.js';
import type { Measurement } from './measure.js';

type Results = ReadonlyMap<Case, Measurement>;

const PEERS = { pyopencl: 'PyOpenCL', c: 'C', cl4ts: 'its baseline' };

function duration(ns: number): string {
  if (Number.isNaN(ns)) return '';
  const [value, unit] = ns < 1e3 ? [ns, 'ns'] : ns < 1e6 ? [ns / 1e3, 'µs'] : [ns / 1e6, 'ms'];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;

/** A Markdown table of one group: times on the first lane, and the ratio on each. A missed target is in bold. */
export function table(group: Group, lanes: ReadonlyMap<string, Results>): string {
  const [first] = lanes.values();
  const head = [group.title, 'cl4ts', 'PyOpenCL', 'C', 'Bare koffi', 'Target', ...lanes.keys()];
  const rows = group.cases.map((one) => {
    const { cl4ts, pyopencl, c, koffi } = first!.get(one)!;
    const ratios = [...lanes.values()].map((results) => {
      const ratio = (results.get(one)!.cl4ts / results.get(one)!.reference).toFixed(2);
      return Number(ratio) > one.target.ratio ? `**${ratio}**` : ratio;
    });
    return row([
      one.title,
      ...[cl4ts, pyopencl, c, koffi].map(duration),
      `${one.target.ratio} × ${PEERS[one.target.peer]}`,
      ...ratios,
    ]);
  });
  return [row(head), row(head.map(() => '---')), ...rows].join('\n');
}

/** An SVG chart of a group: a pair of bars for each case, cl4ts above PyOpenCL. */
export function chart(group: Group, results: Results): string {
  const [left, width, top, pitch] = [270, 380, 64, 36];
  const longest = Math.max(...[...results.values()].flatMap(({ cl4ts, pyopencl }) => [cl4ts, pyopencl]));
  const text = (x: number, y: number, words: string, more = ''): string =>
    `<text x="${x}" y="${y}" ${more}>${words}</text>`;
  const bar = (y: number, ns: number, colour: string): string => {
    const length = Math.round((ns / longest) * width);
    return `<rect x="${left}" y="${y}" width="${length}" height="13" fill="${colour}"/>${text(left + length + 6, y + 11, duration(ns))}`;
  };
  const [ours, theirs] = ['#1f6feb', '#a0a8b0'];
  const height = top + group.cases.length * pitch + 8;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 ${height}" width="720" font-family="sans-serif" font-size="12">`,
    `<rect width="720" height="${height}" fill="#fff"/>`,
    text(16, 26, `${group.title} (shorter is better)`, 'font-size="16" font-weight="bold"'),
    text(left, 50, '■ cl4ts', `fill="${ours}"`) + text(left + 70, 50, '■ PyOpenCL', 'fill="#6a737d"'),
    ...group.cases.map((one, index) => {
      const [y, { cl4ts, pyopencl }] = [top + index * pitch, results.get(one)!];
      return (
        text(left - 10, y + 18, one.title, 'text-anchor="end"') + bar(y, cl4ts, ours) + bar(y + 14, pyopencl, theirs)
      );
    }),
    '</svg>\n',
  ].join('\n');
}
