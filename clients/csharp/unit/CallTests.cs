using System;
using System.Linq;
using System.Net;
using System.Threading;
using System.Threading.Tasks;
using static Tenure.Tests.Check;

namespace Tenure.Tests
{
    /// <summary>What clients/conformance cannot ask of every SDK, or cannot make a real server do.</summary>
    internal static class CallTests
    {
        public static void ACancelledCommandThatWasNotSentNeverIs()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            var source = new CancellationTokenSource();
            Task cancelled = world.CommandAsync("a", null, source.Token);
            world.CommandAsync("b");
            source.Cancel();
            That(world.CommandAsync("c", null, source.Token).IsCanceled);
            rig.Answer("stream.open", "{'stream': 7}");
            That(cancelled.IsCanceled);
            Equal(rig.Asked("world.command").Single()["command"], "b");
            Is(rig.Asked("world.command")[0]["stream"], "{'id': 7, 'number': 1, 'floor': 1}");
        }

        public static void TheFloorPassesACancelledCommandThatWasLost()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            var source = new CancellationTokenSource();
            world.CommandAsync("a");
            world.CommandAsync("b", null, source.Token);
            Task<int> last = world.CommandAsync<int>("c");
            rig.Answer("stream.open", "{'stream': 7}");
            source.Cancel();
            rig.Break();
            rig.Greet().Reply(rig.Asked("world.command")[0], Json("{'seq': 1}"));
            rig.Refuse("world.command", "{'code': 'overloaded'}");
            rig.Pass(100);
            Is(rig.Answer("world.command", "{'seq': 1, 'value': 5}")["stream"], "{'id': 7, 'number': 3, 'floor': 3}");
            Equal(Done(last), 5);
        }

        public static void ACancelledJoinHoldsNothingUp()
        {
            var rig = new Rig().Greet();
            var source = new CancellationTokenSource();
            Task first = rig.Client.JoinAsync("g", null, source.Token);
            rig.Client.JoinAsync("h");
            rig.Answer("world.join", "{'world': 'w'}");
            source.Cancel();
            rig.Client.Poll();
            That(first.IsCanceled);
            Equal(
                string.Join(" ", rig.Socket.Sent.Select(each => (string)each["op"])),
                "hello world.join world.subscribe unsubscribe world.join");
        }

        public static void AResultThatDoesNotFitFailsOnlyItsCall()
        {
            var rig = new Rig().Greet();
            Task<int> query = rig.Follow().QueryAsync<int>("q");
            rig.Answer("world.query", "{'value': 'many'}");
            That(query.Exception.InnerException is InvalidCastException);
            That(!rig.Socket.IsClosed);
        }

        public static void WhatTheServerCouldNotReadIsNotSent()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            That(
                Failed(
                    world.CommandAsync("a", new { at = new[] { 0, double.NaN } }),
                    ErrorCodes.BadRequest).Message.Contains("input.at.1"));
            Failed(world.CommandAsync("a", Json(new string('[', 32) + new string(']', 32))), ErrorCodes.TooLarge);
            Value halves = Value.EmptyMap.With(new string('\ud83d', 1), 1).With(new string('\ude42', 1), 2);
            Failed(world.CommandAsync("a", halves), ErrorCodes.BadRequest);
            Equal(rig.Asked("stream.open").Length, 0);
        }

        public static void AKeyIsNotSentAgainAfterALongSleep()
        {
            var rig = new Rig().Greet();
            Task call = rig.Client.CallAsync("profile.delete", new { game = "g" });
            rig.Break();
            rig.Greet(now: 3600000);
            That(Failed(call, ErrorCodes.Timeout).OutcomeUnknown);
            Equal(rig.Asked("profile.delete").Length, 0);
        }

        public static void ALobbySaysWhetherItsLastSnapshotWasCutShort()
        {
            var rig = new Rig().Greet();
            Task<Lobby> opening = rig.Client.LobbyAsync("g");
            rig.Answer("lobby.subscribe");
            rig.Push("{'event': 'snapshot', 'worlds': [{'world': 'w'}], 'truncated': true}");
            That(opening.IsCompleted && opening.Result.IsTruncated);
            rig.Push("{'event': 'snapshot', 'worlds': [], 'truncated': false}");
            That(!opening.Result.IsTruncated);
        }

        public static void TheFamiliesOfAHostsAddressesTakeTurns()
        {
            IPAddress[] found = Array.ConvertAll("::1 ::2 ::3 127.0.0.1 127.0.0.2".Split(' '), IPAddress.Parse);
            Equal(string.Join<IPAddress>(" ", Handshake.InTurns(found)), "::1 127.0.0.1 ::2 127.0.0.2 ::3");
        }

        public static void AStepIsShownWholeOrNotAtAll()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow("{'state': {'list': [1]}}");
            const string Half = "{'event': 'patch', 'seq': 2, 'base': 1, 'more': true, 'ops': [{'op': 'add', 'path': '/state/list/-', 'value': 2}]}";
            rig.Push(Half);
            Is(world.State, "{'list': [1]}");
            rig.Break();
            Equal(rig.Greet().Answer("world.subscribe")["since"], 1);
            rig.Push(Half);
            rig.Push("{'event': 'event', 'seq': 2, 'name': 'added'}");
            Is(world.State, "{'list': [1, 2]}");
        }

        public static void APatchThatDoesNotFitAsksForASnapshot()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow();
            rig.Push(
                "{'event': 'patch', 'seq': 2, 'base': 1, 'ops': [{'op': 'add', 'path': '/state/a', 'value': 1}, {'op': 'remove', 'path': '/state/b'}]}");
            Is(world.State, "{}");
            That(!rig.Answer("world.subscribe").Has("since"));
            Equal(rig.Errors.Single().Code, ErrorCodes.Internal);
        }

        public static void AGatewayIsLeftAboutASecondAfterItsFramesStop()
        {
            var rig = new Rig(null, "http://a", "https://b:8/game/").Greet();
            rig.Follow();
            for (int seq = 2; seq < 9; seq++)
            {
                rig.Pass(50);
                rig.Push($"{{'event': 'event', 'seq': {seq}}}");
            }
            double stoppedAt = rig.Now;
            FakeSocket first = rig.Socket;
            rig.Pass(660, answersPings: false);
            Equal(rig.Socket.Url.ToString(), "wss://b:8/game/v1/ws");
            rig.Greet();
            while (rig.Client.Status.Node != "b" && rig.Now < stoppedAt + 5000) rig.Pass(10);
            Equal(rig.Now - stoppedAt, 1050);
            That(!first.IsClosed, "the old socket lingers");
            rig.Pass(4000);
            That(first.IsClosed);
        }

        public static void AGatewayThatStaysUnreadyIsLeft()
        {
            var rig = new Rig(null, "http://a", "http://b").Greet();
            for (int pings = 0; pings < 3; pings++)
            {
                That(!rig.Socket.IsClosed);
                rig.Pass(2000, answersPings: false);
                rig.Answer("ping", "{'ready': false}");
            }
            That(rig.Sockets[0].IsClosed);
        }

        public static void InputsKeepTheTimestepAndOthersAreDrawnBetweenFrames()
        {
            var rig = new Rig().Greet();
            World world = rig.Follow("{'state': {'x': 0}, 'timestep': {'step_ms': 20, 'patch_ms': 40}}");
            Realtime<Value> play = rig.Play<Value>(world);
            Interpolation<double> x = play.Interpolate(view => (double)view["state"]["x"], Blend.Number);
            play.Start(() => Value.EmptyMap);
            rig.Pass(60);
            Equal(play.Pending, 4);
            rig.Push(
                "{'event': 'patch', 'seq': 2, 'base': 1, 'time': 40, 'consumed_seq': 4, 'ops': [{'op': 'replace', 'path': '/state/x', 'value': 8}]}");
            rig.Pass(30);
            Equal(x.At(), 2);
            Equal(x.At(500), 8);
            rig.Now += 900;
            rig.Client.Poll();
            Equal(play.Pending, 1 + 5);
        }

        public static void InputsAreNumberedAnewAfterARestore()
        {
            var rig = new Rig().Greet();
            Realtime<Value> play = rig.Play<Value>(rig.Follow("{'timestep': {'step_ms': 20, 'patch_ms': 40}}"));
            rig.Push("{'event': 'snapshot', 'seq': 9, 'consumed_seq': 8, 'view': {}}");
            Equal(play.Send(Value.EmptyMap), 9);
            rig.Push("{'event': 'snapshot', 'seq': 4, 'consumed_seq': 3, 'view': {}}");
            Equal(play.Send(Value.EmptyMap), 4);
        }

        public static void APoseIsSentOnlyWhenItMatters()
        {
            var rig = new Rig().Greet();
            Presence presence = rig.Enter(rig.Follow(), Json("[{'id': 0, 'user': 'bob', 'pose': {'y': 0.3}}]"));
            rig.Push(
                Json("{'event': 'presence'}").With("packed", Value.Binary(Convert.FromBase64String("DYAo/y+QGQ=="))));
            Equal(presence.Rows["bob"].Pose, new PlayerPose(2.5, 0.3, -3, 1.5703125));
            presence.Move(new PlayerPose(1, 0, 0));
            rig.Answer("presence.sync", "{'pose': {'x': 1}}");
            presence.Move(new PlayerPose(1.005, 0, 0));
            rig.Pass(4990);
            Equal(rig.Asked("presence.sync").Length, 2);
            rig.Pass(10);
            Equal(rig.Asked("presence.sync").Length, 3);
        }
    }
}
