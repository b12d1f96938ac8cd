import { XMLParser } from 'fast-xml-parser';

/** An XML element whose text keeps its order, because the registry marks up C declarations in place. */
export interface Element {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: readonly Element[];
  /** All the text inside, with runs of white space made one space. */
  readonly text: string;
}

type Parsed = Record<string, unknown>;

function rawText(node: Parsed): string {
  return (node['#text'] as string | undefined) ?? (node[tagOf(node)] as Parsed[]).map(rawText).join('');
}

function tagOf(node: Parsed): string {
  return Object.keys(node).find((key) => key !== ':@')!;
}

function toElement(node: Parsed): Element {
  const tag = tagOf(node);
  return {
    tag,
    attributes: (node[':@'] ?? {}) as Element['attributes'],
    children: (node[tag] as Parsed[]).filter((child) => !('#text' in child)).map(toElement),
    get text() {
      return rawText(node).replaceAll(/\s+/g, ' ').trim();
    },
  };
}

/** Parses a document. The result's children are the top-level elements. */
export function parseXml(xml: string): Element {
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: '',
    trimValues: false,
    parseTagValue: false,
  });
  return toElement({ document: parser.parse(xml, true) });
}

/** The elements reached from `element` by following a path of tags. */
export function select(element: Element, ...path: string[]): Element[] {
  return path.reduce((found, tag) => found.flatMap((e) => e.children.filter((child) => child.tag === tag)), [element]);
}
