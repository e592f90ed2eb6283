apiVersion: modelfit/v1
kind: AgentProfileBindings

spec:
  fallback: openclaw/base

  bindings:
    - selector: { modelSizeClass: tiny }
      profileId: openclaw/small
    - selector: { modelSizeClass: small }
      profileId: openclaw/small
    - selector: { modelSizeClass: medium }
      profileId: openclaw/medium
    - selector: { modelSizeClass: large }
      profileId: openclaw/large

    - selector: { providerId: openai-api, canonicalModelFamilyId: gpt-5 }
      profileId: openclaw/gpt-5
    - selector: { providerId: openrouter-api, canonicalModelFamilyId: gpt-5 }
      profileId: openclaw/gpt-5
    - selector: { providerId: compatible-endpoint, canonicalModelFamilyId: gpt-5 }
      profileId: openclaw/gpt-5

    - selector: { providerId: anthropic-prod, canonicalModelFamilyId: claude }
      profileId: openclaw/claude
    - selector: { providerId: openrouter-api, canonicalModelFamilyId: claude }
      profileId: openclaw/claude
    - selector: { providerId: compatible-anthropic-endpoint, canonicalModelFamilyId: claude }
      profileId: openclaw/claude
    - selector: { canonicalModelId: claude-opus-4-7 }
      profileId: openclaw/claude-opus-4-7
    - selector: { canonicalModelId: claude-opus-4-8 }
      profileId: openclaw/claude-opus-4-7
    - selector: { canonicalModelId: anthropic/claude-opus-4.7 }
      profileId: openclaw/claude-opus-4-7
    - selector: { canonicalModelId: anthropic/claude-opus-4.8 }
      profileId: openclaw/claude-opus-4-7
    - selector: { providerId: anthropic-prod, canonicalModelId: claude-opus-4-6 }
      profileId: openclaw/claude-4-6
    - selector: { providerId: anthropic-prod, canonicalModelId: claude-sonnet-4-6 }
      profileId: openclaw/claude-4-6
