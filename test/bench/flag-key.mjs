/** Returns the name of the flag for the route of an identity. It has the fields of modelfit's route key. */
export function getFlagKey({ agentRuntime, inference: { model, operatorProviderId, gateway, inSandbox, api } }) {
  const { providerKey, routeProfileId } = inSandbox;
  return [
    agentRuntime.packageId,
    model.id,
    operatorProviderId,
    gateway?.providerId,
    gateway?.modelId,
    providerKey,
    routeProfileId,
    api,
  ].join('|');
}
