using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using static Tenure.Tests.Check;

namespace Tenure.Tests
{
    /// <summary>Where and when the game's code runs.</summary>
    internal static class ThreadTests
    {
        private const string Shot = "{'event': 'event', 'seq': 2, 'name': 'shot', 'data': 7}";

        public static void ListenersAndAwaitsRunOnTheGamesThread()
        {
            var threads = new HashSet<int> { Environment.CurrentManagedThreadId };
            GameThread.Run(async () =>
            {
                var rig = new Rig(options =>
                {
                    options.Polled = false;
                    options.Clock = null;
                    options.Timeout = TimeSpan.FromMilliseconds(20);
                });
                rig.Client.StatusChanged += _ => threads.Add(Environment.CurrentManagedThreadId);
                Task timedOut = rig.Client.ConnectedAsync();
                await Task.WhenAny(timedOut);
                Failed(timedOut, ErrorCodes.Timeout);
                var closed = new TaskCompletionSource<bool>();
                rig.Client.StatusChanged += status => closed.TrySetResult(true);
                await Task.Run(() => rig.Socket.Listener.Closed(4002, "idle"));
                await closed.Task;
                threads.Add(Environment.CurrentManagedThreadId);
                Equal(rig.Client.Status.Cause.Reason, "idle");
            });
            Equal(threads.Count, 1);
        }

        public static void AnotherThreadMayOnlyCancelAndDispose()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            var source = new CancellationTokenSource();
            Task cancelled = world.CommandAsync("a", null, source.Token), closed = world.CommandAsync("b");
            var thread = new Thread(() =>
            {
                Throws<InvalidOperationException>(() => world.CommandAsync("c"));
                Throws<InvalidOperationException>(rig.Client.Poll);
                source.Cancel();
                rig.Client.Dispose();
            });
            thread.Start();
            thread.Join();
            That(!cancelled.IsCompleted);
            rig.Client.Poll();
            That(cancelled.IsCanceled);
            Failed(closed, ErrorCodes.Closed);
        }

        public static void AListenerCanStillBeRemovedAfterAnotherThreadHasTried()
        {
            var rig = new Rig().Greet();
            int heard = 0;
            IDisposable listening = rig.Follow().OnChange("state/a", _ => heard++);
            var thread = new Thread(() => Throws<InvalidOperationException>(listening.Dispose));
            thread.Start();
            thread.Join();
            listening.Dispose();
            rig.Push("{'event': 'snapshot', 'seq': 2, 'view': {'state': {'a': 1}}}");
            Equal(heard, 0);
        }

        public static void AThreadWithNoLoopIsRefused() =>
            Throws<InvalidOperationException>(() => new TenureClient(new ClientOptions("http://a")).Dispose());

        public static void WhatAListenerThrowsComesAfterTheOthersHaveRun()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            int heard = 0;
            world.OnEvent<int>("shot", _ => rig.Client.Poll());
            world.OnEvent<int>("shot", damage => heard += damage);
            Throws<InvalidOperationException>(() => rig.Push(Shot));
            Equal(heard, 7);
            rig.Client.Poll();
        }

        public static void WhatListenersThrowDoesNotPileUp()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            world.OnValue<int>("state/*", (key, number) => { });
            const string Texts = "{'event': 'snapshot', 'seq': 2, 'view': {'state': {'a': 'x', 'b': 'y', 'c': 'z'}}}";
            Equal(Throws<AggregateException>(() => rig.Push(Texts)).InnerExceptions.Count, 3);
            rig.Client.Poll();
        }

        public static void AContextMayRunItsQueueInsideAListener()
        {
            var context = new ManualContext();
            SynchronizationContext.SetSynchronizationContext(context);
            var rig = new Rig(options => options.Polled = false);
            SynchronizationContext.SetSynchronizationContext(null);
            World world = rig.Greet().Follow();
            context.RunAll();
            world.OnEvent<int>("shot", _ =>
            {
                rig.Socket.Listener.Closed(4002, "");
                context.RunAll();
            });
            rig.Push(Shot);
            context.RunAll();
            Equal(world.ClosedBy.Code, ErrorCodes.Kicked);
        }

        public static void EventsBehindTheSnapshotWaitForAGameThatPolls()
        {
            var rig = new Rig().Greet();
            Task<World> following = rig.Client.ResumeAsync("w");
            rig.Answer("world.subscribe");
            rig.Socket.Listener.Received(
                new ArraySegment<byte>(
                    Rig.Pack(Json("{'event': 'snapshot', 'seq': 1, 'view': {}}").With("sub", rig.Sub))));
            rig.Push(Shot);
            int heard = 0;
            Done(following).OnEvent<int>("shot", damage => heard += damage);
            rig.Client.Poll();
            Equal(heard, 7);
        }

        public static void AListenerMayCloseEverything()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            Task command = world.CommandAsync("go"), waiting = world.UntilAsync(() => false);
            world.Updated += _ => rig.Dispose();
            rig.Push(Shot);
            Failed(command, ErrorCodes.Closed);
            Failed(waiting, ErrorCodes.Closed);
            That(rig.Socket.IsClosed);
        }

        public static void ALongFrameOfTheGamesBlamesNobody()
        {
            var rig = new Rig().Greet();
            Task<string> code = rig.Client.NewJoinCodeAsync("g");
            rig.Now += 600000;
            rig.Answer("lobby.new_code", "{'join_code': 'AB'}");
            Equal(Done(code), "AB");
            That(!rig.Socket.IsClosed);
        }

        public static void WhatWaitsForAPausedGameIsBounded()
        {
            var rig = new Rig(options => options.MaxUnreadBytes = 1000).Greet();
            World world = rig.Follow();
            for (int seq = 2; seq < 1000; seq++)
                rig.Socket.Listener.Received(
                    new ArraySegment<byte>(Rig.Pack(Json(Shot).With("seq", seq).With("sub", rig.Sub))));
            rig.Pass(1000, answersPings: false);
            That(world.Seq > 2 && world.Seq < 50);
            Equal(rig.Greet().Answer("world.subscribe")["since"], world.Seq);
        }

        public static void AlarmsRingInOrder()
        {
            double now = 0;
            var loop = new Loop(null, () => now);
            var chance = new Chance(1);
            var rung = new List<int>();
            var wanted = new List<int>();
            for (int i = 0; i < 500; i++)
            {
                int delay = chance.Below(100);
                var alarm = new Alarm(loop, () => rung.Add(delay)).Set(chance.Below(100));
                if (chance.Below(3) == 0) alarm.Clear();
                else wanted.Add((int)alarm.Set(delay).Due);
            }
            for (; now <= 100; now += 7) loop.Run();
            loop.Run();
            wanted.Sort();
            Equal(string.Join(",", rung), string.Join(",", wanted));
        }

        private sealed class ManualContext : SynchronizationContext
        {
            private readonly ConcurrentQueue<Action> work = new ConcurrentQueue<Action>();

            public override void Post(SendOrPostCallback d, object state) => work.Enqueue(() => d(state));

            public void RunAll()
            {
                while (work.TryDequeue(out Action next)) next();
            }
        }
    }
}
