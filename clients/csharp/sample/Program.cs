using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Tenure.Sample
{
    /// <summary>Plays examples/arena until someone wins or Enter is pressed. Its arguments are the gateways.</summary>
    internal static class Program
    {
        // After a return from Main, Mono may wait a minute for an idle thread of its pool.
        private static void Main(string[] urls) => Environment.Exit(Play(urls));

        private static int Play(string[] urls)
        {
            try
            {
                GameThread.Run(() => PlayAsync(urls.Length > 0 ? urls : new[] { "http://127.0.0.1:7401" }));
                return 0;
            }
            catch (TenureException error)
            {
                Console.Error.WriteLine($"{error.Code}: {error.Message}");
                return 1;
            }
        }

        private static async Task PlayAsync(string[] urls)
        {
            using (var client = new TenureClient(new ClientOptions(urls) { Guest = new GuestMemory() }))
            {
                client.StatusChanged += status =>
                    Console.WriteLine($"{status.State}: {status.Node ?? status.Cause.Message}");
                World arena = await client.JoinAsync("arena");
                Console.WriteLine($"{client.User} has joined {arena.Id}");
                arena.OnValue<int>("state/kills/*", (user, kills) => Console.WriteLine($"{user} has {kills} kills"));

                Realtime<Input> play = await arena.RealtimeAsync<Input>();
                Rules rules = arena.State.As<Rules>();
                Prediction<Ship> own = play.Predict<Ship>(view => view["state"]["ships"][client.User], rules.Move);
                Interpolation<Value> ships = play.Interpolate(view => view["state"]["ships"], "aim");
                play.Start(() => Steer(own.State, Others(ships.At(), client.User), rules));

                Task won = arena.UntilAsync(() => arena.View.Has("result"));
                await await Task.WhenAny(won, Task.Run(() => Console.ReadLine()));
                play.Stop();
                await arena.UntilAsync(() => play.Pending == 0 || arena.View.Has("result"));
                long sent = play.Acknowledged + play.Pending;
                Console.WriteLine($"Sent {sent} inputs, and the world made {arena.Player["moves"]} moves");
                await arena.LeaveAsync();
            }
        }

        private static IEnumerable<Ship> Others(Value ships, string user) =>
            ships.Entries.Where(entry => entry.Key != user).Select(entry => entry.Value.As<Ship>());

        /// <summary>Closes in on the nearest ship and shoots at it. With none in sight, circles the middle.</summary>
        private static Input Steer(Ship own, IEnumerable<Ship> others, Rules rules)
        {
            Ship[] nearest = others.OrderBy(own.DistanceTo).Take(1).ToArray();
            Ship target = nearest.Length > 0 ? nearest[0] : new Ship { X = rules.Width / 2, Y = rules.Height / 2 };
            double aim = Math.Atan2(target.Y - own.Y, target.X - own.X);
            double heading = own.DistanceTo(target) > 250 ? aim : aim + (Math.PI / 2);
            return new Input { Dx = Math.Cos(heading), Dy = Math.Sin(heading), Aim = aim, Fire = nearest.Length > 0 };
        }
    }
}
