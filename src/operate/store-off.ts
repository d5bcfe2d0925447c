export const STORE_IS_OFF =
  "The state store is off (stateStore.enabled: false), so calls keep no cursor, answers, failures or history. " +
  "Turn it on to have them.";
