// Reads the thread pool's figures, on a thread of its own that goes on when the pool is starved.
using System;
using System.Threading;

namespace LogProf {
    static class PoolWatcher {
        public static void Start() {
            new Thread(Watch) { IsBackground = true, Name = "logprof-pool" }.Start();
        }

        // Classic Mono tells only how many threads are busy.
        static void Watch() {
            try {
                Func<int> threads = Hook.FindGetter<int>(typeof(ThreadPool), "get_ThreadCount");
                Func<long> queued = Hook.FindGetter<long>(typeof(ThreadPool), "get_PendingWorkItemCount");
                for (;;) {
                    int most, available, unused;
                    ThreadPool.GetMaxThreads(out most, out unused);
                    ThreadPool.GetAvailableThreads(out available, out unused);
                    Recorder.ReportPoolAndSleep(threads == null ? -1 : threads(), most - available, queued == null ? -1 : queued());
                }
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }
    }
}
