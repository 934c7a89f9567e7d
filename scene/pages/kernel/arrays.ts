// Arrays that are bare addresses in an arena: not cleared, not checked, and all freed at once when the next task starts.

export const NONE = -1;

@unmanaged
@final
export class List<T> {
  /** It is padded, so that loading a whole vector at the last element stays inside the memory. */
  static of<T>(length: i32): List<T> {
    return changetype<List<T>>(heap.alloc(<usize>length * sizeof<T>() + 16));
  }

  /** Every byte is `byte`, so 0 gives zeros and NONE gives NONE. */
  static filled<T>(length: i32, byte: i32): List<T> {
    const list = List.of<T>(length);
    memory.fill(changetype<usize>(list), <u8>byte, <usize>length * sizeof<T>());
    return list;
  }

  @inline
  @operator('[]')
  get(index: i32): T {
    return load<T>(changetype<usize>(this) + <usize>index * sizeof<T>());
  }

  @inline
  @operator('[]=')
  set(index: i32, value: T): void {
    store<T>(changetype<usize>(this) + <usize>index * sizeof<T>(), value);
  }
}

/** Vectors whose first three lanes are x, y and z. */
export class Vector {
  @inline
  static dot(a: v128, b: v128): f32 {
    const terms = f32x4.mul(a, b);
    return f32x4.extract_lane(terms, 0) + f32x4.extract_lane(terms, 1) + f32x4.extract_lane(terms, 2);
  }

  @inline
  static scale(a: v128, by: f32): v128 {
    return f32x4.mul(a, f32x4.splat(by));
  }

  /** The greatest absolute value of a component. */
  @inline
  static maxNorm(a: v128): f32 {
    const sizes = f32x4.abs(a);
    return max(max(f32x4.extract_lane(sizes, 0), f32x4.extract_lane(sizes, 1)), f32x4.extract_lane(sizes, 2));
  }

  @inline
  static cross(a: v128, b: v128): v128 {
    const rotatedA = v128.shuffle<f32>(a, a, 1, 2, 0, 3);
    const rotatedB = v128.shuffle<f32>(b, b, 1, 2, 0, 3);
    const rotated = f32x4.sub(f32x4.mul(a, rotatedB), f32x4.mul(rotatedA, b));
    return v128.shuffle<f32>(rotated, rotated, 1, 2, 0, 3);
  }
}

/** As in a corner table, but primitive p has the corners 4p to 4p + 2, which saves a division. Entry 4p + 3 is unused. */
export class Corner {
  @inline
  static next(corner: i32): i32 {
    return corner + select(-2, 1, corner & 2);
  }

  @inline
  static previous(corner: i32): i32 {
    return corner + select(-1, 2, corner & 3);
  }
}
