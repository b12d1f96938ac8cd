export type * from './answers.js';
export * from './generated/tables.js';
export type * from './generated/info.js';
export { ask, defineQueries, query, type Query, type Queryable, type Requirement } from './query.js';
