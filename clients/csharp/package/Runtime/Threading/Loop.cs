using System;
using System.Buffers;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.ExceptionServices;
using System.Threading;

namespace Tenure
{
    /// <summary>
    /// Runs all of a client's work on the game's thread, so nothing else in the SDK takes a lock. Other threads only
    /// post. Each pass handles what was posted, and then the alarms that are due: so a game that was held up reads the
    /// answers that are waiting before it gives up on them.
    /// </summary>
    internal sealed class Loop : IDisposable
    {
        private static readonly SendOrPostCallback RunPass = loop => ((Loop)loop).RunWoken();
        private static readonly double TickMilliseconds = 1000.0 / Stopwatch.Frequency;

        private readonly int thread = Environment.CurrentManagedThreadId;
        private readonly Queue<Mail> inbox = new Queue<Mail>();
        private readonly Queue<Action> deferred = new Queue<Action>();
        private readonly List<Exception> uncaught = new List<Exception>();
        private readonly SynchronizationContext context;
        private readonly Func<double> clock;
        private Timer timer;
        private double timerDue = double.PositiveInfinity;
        private int isWoken;
        private int hasTimerFired;
        private bool isRunning, hasMissedWake;

        /// <param name="context">Null if the game calls <see cref="Run"/> itself.</param>
        /// <param name="clock">Null but in tests.</param>
        public Loop(SynchronizationContext context, Func<double> clock)
        {
            this.context = context;
            this.clock = clock;
            if (context != null)
                timer = new Timer(loop => ((Loop)loop).WakeByTimer(), this, Timeout.Infinite, Timeout.Infinite);
        }

        public Alarms Alarms { get; } = new Alarms();
        public Random Random { get; } = new Random(Guid.NewGuid().GetHashCode());

        /// <summary>In milliseconds, from no particular moment.</summary>
        public double Now => clock?.Invoke() ?? Stopwatch.GetTimestamp() * TickMilliseconds;

        public bool IsOwnThread => Environment.CurrentManagedThreadId == thread;

        public void CheckThread()
        {
            if (!IsOwnThread)
                throw new InvalidOperationException(
                    "a TenureClient belongs to the thread that made it; " +
                    "do not use it in Task.Run or after ConfigureAwait(false)");
        }

        /// <summary>From any thread. It runs in the next pass.</summary>
        public void Post(Action action) => Post(new Mail { Action = action });

        /// <summary>From any thread. The bytes are copied.</summary>
        public void Post(Action<byte[], int> receive, ArraySegment<byte> message)
        {
            byte[] bytes = ArrayPool<byte>.Shared.Rent(message.Count);
            if (message.Count > 0) Buffer.BlockCopy(message.Array, message.Offset, bytes, 0, message.Count);
            Post(new Mail { Receive = receive, Bytes = bytes, Length = message.Count });
        }

        /// <summary>
        /// Runs it once the present message or alarm has been handled, when the game's code can do no harm.
        /// </summary>
        public void Defer(Action action)
        {
            deferred.Enqueue(action);
            if (!isRunning) Wake();
        }

        /// <summary>
        /// What the game's code has thrown stops nothing here. It is thrown again when the pass is over.
        /// </summary>
        public void Rethrow(Exception thrown)
        {
            uncaught.Add(thrown);
            if (!isRunning) Wake();
        }

        public void Run()
        {
            CheckThread();
            if (isRunning)
                throw new InvalidOperationException(
                    "Poll cannot be called from a listener, or from the code after an await on the client");
            Interlocked.Exchange(ref isWoken, 0);
            isRunning = true;
            try
            {
                Pass();
            }
            finally
            {
                isRunning = false;
                if (Interlocked.Exchange(ref hasTimerFired, 0) == 1) timerDue = double.PositiveInfinity;
                PlanWake();
                if (hasMissedWake) context.Post(RunPass, this);
                hasMissedWake = false;
            }
            if (uncaught.Count > 0) ThrowUncaught();
        }

        public void PlanWake()
        {
            if (timer == null || isRunning || Alarms.NextDue >= timerDue) return;
            timerDue = Alarms.NextDue;
            timer.Change((int)Math.Clamp(Math.Ceiling(timerDue - Now), 0, 60000), Timeout.Infinite);
        }

        /// <summary>Also settles the last tasks, since a game that polls will not do so again.</summary>
        public void Dispose()
        {
            timer?.Dispose();
            timer = null;
            if (!isRunning) RunDeferred();
        }

        // A context can run its queue from inside the game's code, as it does while a modal dialog is open.
        private void RunWoken()
        {
            if (isRunning && IsOwnThread) hasMissedWake = true;
            else Run();
        }

        // All at once, since a listener may throw many times in each frame.
        private void ThrowUncaught()
        {
            Exception thrown = uncaught.Count == 1 ? uncaught[0] : new AggregateException(uncaught);
            uncaught.Clear();
            ExceptionDispatchInfo.Capture(thrown).Throw();
        }

        private void Pass()
        {
            int count;
            lock (inbox) count = inbox.Count;
            for (RunDeferred(); count > 0; count--)
            {
                Mail mail;
                lock (inbox) mail = inbox.Dequeue();
                if (mail.Action != null)
                {
                    mail.Action();
                }
                else
                {
                    mail.Receive(mail.Bytes, mail.Length);
                    ArrayPool<byte>.Shared.Return(mail.Bytes);
                }
                RunDeferred();
            }
            double now = Now;
            for (long last = Alarms.LastOrder; Alarms.RingNext(now, last);) RunDeferred();
        }

        private void RunDeferred()
        {
            while (deferred.Count > 0) deferred.Dequeue()();
        }

        private void Post(Mail mail)
        {
            lock (inbox) inbox.Enqueue(mail);
            Wake();
        }

        private void WakeByTimer()
        {
            Interlocked.Exchange(ref hasTimerFired, 1);
            Wake();
        }

        private void Wake()
        {
            if (context != null && Interlocked.Exchange(ref isWoken, 1) == 0) context.Post(RunPass, this);
        }

        private struct Mail
        {
            public Action Action;
            public Action<byte[], int> Receive;
            public byte[] Bytes;
            public int Length;
        }
    }
}
