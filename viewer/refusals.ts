// The library's refusals speak of a scene file's keys and schema. Someone at a control gets them in plain words.
const KEY_NAMES: Partial<Record<string, string>> = {
  translate: 'position',
  rotate: 'rotation',
  pointSize: 'point size',
  transfer: 'transfer function',
  keyframes: 'camera path',
  clip: 'clipping plane',
  displace: 'displacement',
};
const BOUNDS: Record<string, string> = { '<': 'less than', '<=': 'at most', '>': 'more than', '>=': 'at least' };

export function rewordRefusal(message: string): string {
  if (message.startsWith('The scene has no node')) return 'Someone has deleted that node.';
  const [, key, cause] =
    /^([a-zA-Z]+)(?:\[\d+\]\S*|\.(?:start|end|range|scale|values|normal|offset)\S*)?: (.+)$/.exec(message) ?? [];
  if (!key) return message;
  const subject = `The ${KEY_NAMES[key] ?? key}`;
  const [, verb, sign, limit] = /^expected \w+ to (be|have) ([<>]=?)(.+)$/.exec(cause) ?? [];
  if (verb) return `${subject} must ${verb} ${BOUNDS[sign]} ${limit}.`;
  return cause.startsWith('expected') ? `${subject} cannot have that value.` : `${subject} was refused: ${cause}.`;
}
