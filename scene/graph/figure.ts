// The legends and annotations that are drawn over a scene's picture, as plain data.
import type { Vec3 } from '../../common/geometry.ts';

export interface LegendSettings {
  /** For the first legend, or by the names of arrays. */
  title?: string | Record<string, string>;
  units?: string | Record<string, string>;
  place?: 'right' | 'left' | 'bottom' | 'top';
  format?: string;
  color?: Vec3;
}

/** It has exactly one of `text`, `axes` and `scaleBar`. */
export interface Annotation {
  text?: string;
  /** True, or their names. */
  axes?: true | [string, string, string];
  /** True, or its length. */
  scaleBar?: true | number;
  units?: string;
  place?: `${'top' | 'bottom'}${'-left' | '' | '-right'}`;
  /** Multiplies the size of the lettering. */
  size?: number;
  color?: Vec3;
}
