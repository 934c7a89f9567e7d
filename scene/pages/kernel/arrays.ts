// Arrays that are bare addresses: not cleared, not checked, and all freed at once when the next job starts.

export const NONE = -1;

@unmanaged
@final
export class List<T> {
  /** Loading a vector at the last element stays inside the memory. */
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

  /** The greatest size of a component. */
  @inline
  static reach(a: v128): f32 {
    const sizes = f32x4.abs(a);
    return max(max(f32x4.extract_lane(sizes, 0), f32x4.extract_lane(sizes, 1)), f32x4.extract_lane(sizes, 2));
  }

  @inline
  static cross(a: v128, b: v128): v128 {
    const turnedA = v128.shuffle<f32>(a, a, 1, 2, 0, 3);
    const turnedB = v128.shuffle<f32>(b, b, 1, 2, 0, 3);
    const turned = f32x4.sub(f32x4.mul(a, turnedB), f32x4.mul(turnedA, b));
    return v128.shuffle<f32>(turned, turned, 1, 2, 0, 3);
  }
}

/** Primitive p has the corners 4p, 4p + 1 and 4p + 2, which spares a division. Lists by corner have gaps. */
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
