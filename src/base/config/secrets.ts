/** CDF limits a secret's key to 15 lowercase letters, digits and dashes. */
const VARIABLE_OF_SECRET = new Map([
  ["openai-api-key", "OPENAI_API_KEY"],
  ["openai-base-url", "OPENAI_BASE_URL"],
  ["azure-api-key", "AZURE_OPENAI_API_KEY"],
  ["azure-endpoint", "AZURE_OPENAI_ENDPOINT"],
  ["azure-version", "OPENAI_API_VERSION"],
]);
const KNOWN = [...VARIABLE_OF_SECRET.keys()].join(", ");

/** The function's secrets that a provider can use, each with the variable that it stands for. */
export function secretsFor(provider: string | undefined): [secret: string, variable: string][] {
  return [...VARIABLE_OF_SECRET].filter(([secret]) => secret.startsWith(`${provider}-`));
}

export function environmentFrom(secrets: Record<string, string>): { env: Record<string, string>; warnings: string[] } {
  const env: Record<string, string> = {};
  const warnings: string[] = [];
  for (const [key, value] of Object.entries(secrets)) {
    const variable = VARIABLE_OF_SECRET.get(key);
    if (variable) env[variable] = value;
    else warnings.push(`The function's secret "${key}" is not used. The known ones are ${KNOWN}.`);
  }
  return { env, warnings };
}
