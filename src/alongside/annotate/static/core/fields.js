// An edit is a value `before` and a `value` after it, and changes only the fields in which they differ.
// Null stands for a label that is deleted or not made yet. The server's merging.py does the real merge.

const differ = (one, other) => JSON.stringify(one) !== JSON.stringify(other);
const isWhole = (edit) => !edit.before || !edit.value;
const changedBy = ({ before, value }) => Object.keys(value).filter((name) => differ(before[name], value[name]));

export const pick = (value, names) => Object.fromEntries(names.map((name) => [name, value[name]]));

export const isSame = (before, value) => (before && value ? !changedBy({ before, value }).length : before === value);

// What to show until the server has answered.
export const applied = (value, edit) =>
  !value || isWhole(edit) ? edit.value : { ...value, ...pick(edit.value, changedBy(edit)) };

// One edit that does what these do in turn.
export function combined(edits) {
  const [first, last] = [edits[0], edits.at(-1)];
  if (edits.some(isWhole)) return { ...first, value: last.value };
  const changes = (side) => edits.map((edit) => pick(edit[side], changedBy(edit)));
  const before = Object.assign({}, first.before, ...changes("before").reverse());
  return { ...first, before, value: Object.assign({}, before, ...changes("value")) };
}
