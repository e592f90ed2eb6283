import { serveWorker } from '../util/threads.ts';
import { compileQueuedRecords } from './records.ts';

serveWorker(compileQueuedRecords);
