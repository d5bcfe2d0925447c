/** A data-modeling trigger, as CDF polls it. Each call says whether anything has changed since the last. */
export function changeTrigger(project, { triggerRule: { dataModelingQuery: query } }) {
  let cursors: object | undefined;
  function hasFired() {
    const { items, nextCursor } = project.api("POST", "/models/instances/sync", { ...query, cursors });
    cursors = nextCursor;
    return Object.values(items).flat().length > 0;
  }
  hasFired();
  return hasFired;
}
