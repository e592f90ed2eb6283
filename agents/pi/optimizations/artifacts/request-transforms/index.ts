import { type RequestTransforms, transformRequest } from '../../../../_shared/request-transforms.ts';

type RequestBody = Readonly<Record<string, unknown>>;

/** The part of Pi's extension API that this extension uses. */
interface ExtensionApi {
  on(event: 'before_provider_request', handler: typeof handleRequest): void;
}

interface ExtensionContext {
  /** Pi copies the `compat` keys of models.json to the model, including those that it does not know. */
  readonly model?: { readonly id: string; readonly compat?: { readonly modelfitRequest?: RequestTransforms } };
}

/** The Pi extension that applies the selected model's `compat.modelfitRequest` to each of its requests. */
export default function registerExtension(pi: ExtensionApi): void {
  pi.on('before_provider_request', handleRequest);
}

/** Returns the body to send in place of `payload`, or undefined to leave it unchanged. */
function handleRequest({ payload }: { payload: RequestBody }, { model }: ExtensionContext): RequestBody | undefined {
  const transforms = model?.compat?.modelfitRequest;
  return transforms && payload.model === model.id ? transformRequest(payload, transforms) : undefined;
}
