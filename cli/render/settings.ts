// The options of `render` that change the scene's settings.
import type { SceneSettings, SettingsChange } from '../../library/index.ts';

export interface SettingsFlags {
  framesPerStep?: number;
  /** A title, or false for `--no-legend`. */
  legend?: string | false;
  text?: string[];
  axes?: boolean;
  /** Its units, or true. */
  scaleBar?: string | true;
}

/** Annotations are added to the scene's own. */
export function toSettings(flags: SettingsFlags, { legend, annotations = [] }: SceneSettings): SettingsChange {
  const { framesPerStep, text = [], axes, scaleBar } = flags;
  const added = [
    ...text,
    ...(axes ? [{ axes }] : []),
    ...(scaleBar ? [{ scaleBar: true as const, units: scaleBar === true ? '' : scaleBar }] : []),
  ];
  return {
    framesPerStep,
    legend:
      typeof flags.legend === 'string'
        ? { ...(typeof legend === 'object' && legend), title: flags.legend }
        : flags.legend,
    annotations: added.length > 0 ? [...annotations, ...added] : undefined,
  };
}
