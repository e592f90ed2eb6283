import type { AgentProfileRequest, AgentRuntimeOperationResultV1, ConfigEdit } from 'modelfit/package';

/**
 * Returns the edits for the thinking level and the prompt of the selected Agent Profile. Unless the operator chose
 * that profile, they are defaults, so the user's own values take precedence.
 */
export default function applyAgentProfile(request: AgentProfileRequest): AgentRuntimeOperationResultV1 {
  const { selected } = request.input;
  const candidateEdits: ConfigEdit[] = [
    { file: 'settings', path: ['defaultThinkingLevel'], value: selected?.profile.thinkingLevel },
    { file: 'prompt', path: [], value: selected?.prompt?.text },
  ];
  const edits = candidateEdits.filter(({ value }) => value !== undefined);
  return { protocol: 1, edits: edits.map((edit) => ({ ...edit, default: !selected?.chosen })) };
}
