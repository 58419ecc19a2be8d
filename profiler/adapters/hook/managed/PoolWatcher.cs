// Reads the thread pool's figures, on a thread of its own that goes on when the pool is starved.
using System;
using System.Collections;
using System.Threading;

namespace LogProf {
    static class PoolWatcher {
        static volatile bool shouldEnd;

        // Classic Mono would wait for the thread at its exit, and then abort it with an exception.
        public static void Start() {
            var thread = new Thread(Watch) { IsBackground = true, Name = "logprof-pool" };
            thread.Start();
            if (Hook.IsOnClassicMono)
                AppDomain.CurrentDomain.ProcessExit += (sender, arguments) => Stop(thread);
        }

        static void Stop(Thread thread) {
            try {
                shouldEnd = true;
                Recorder.WakePoolWatcher();
                thread.Join(100);
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        static void Watch() {
            try {
                Func<int> threads = Hook.FindGetter<int>(typeof(ThreadPool), "get_ThreadCount");
                Func<long> queued = Hook.FindGetter<long>(typeof(ThreadPool), "get_PendingWorkItemCount") ?? CounterOfQueuedItems();
                while (!shouldEnd) {
                    int most, available, unused;
                    ThreadPool.GetMaxThreads(out most, out unused);
                    ThreadPool.GetAvailableThreads(out available, out unused);
                    Recorder.ReportPoolAndSleep(threads == null ? -1 : threads(), most - available, queued());
                }
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        // Classic Mono can only list them, as it does for debuggers. So a very long queue is counted only in part.
        static Func<long> CounterOfQueuedItems() {
            const int Limit = 10000;
            Func<IEnumerable> list = Hook.FindGetter<IEnumerable>(typeof(ThreadPool), "GetQueuedWorkItems");
            return () => {
                if (list == null)
                    return -1;
                long count = 0;
                for (IEnumerator items = list().GetEnumerator(); count < Limit && items.MoveNext();)
                    count++;
                return count;
            };
        }
    }
}
