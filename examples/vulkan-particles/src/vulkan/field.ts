/** A Vulkan object. Only 64-bit systems are supported, where every handle is a pointer. */
export type Handle = bigint;

/** An address, some bytes, or a struct from `chain`. */
export type Pointer = bigint | object | null;

/** A struct as a caller writes it: whatever is left out is zero. */
export type Input<T> = T extends bigint | number | string | null | ArrayBufferView
  ? T
  : T extends ArrayLike<infer Item>
    ? ArrayLike<Input<Item>>
    : { readonly [Key in keyof T]?: Input<T[Key]> };

/** A member of a struct, or a parameter of a command. */
export interface Field {
  name: string;
  /** A struct's name, or a type that koffi knows. */
  type: string;
  pointers?: number;
  /** The length of an inline array. */
  size?: number;
  /** The field that holds the length of the array this one points to. */
  count?: string;
  /** Whether the driver writes through this pointer. */
  out?: boolean;
}
