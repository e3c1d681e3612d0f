using System;
using System.IO;
using System.Threading;
using System.Threading.Tasks;
using static Tenure.Tests.Check;

namespace Tenure.Tests
{
    internal static class SignInTests
    {
        public static void ATokenThatFailsOrHangsIsAskedForAgain()
        {
            int calls = 0;
            CancellationToken hung = CancellationToken.None;
            var rig = new Rig(options => options.GetToken = cancellation =>
            {
                if (++calls == 1) throw new IOException("offline");
                if (calls > 2) return Task.FromResult("fresh");
                hung = cancellation;
                return new TaskCompletionSource<string>().Task;
            });
            rig.Client.Poll();
            That(rig.Client.Status.Cause.InnerException is IOException);
            rig.Pass(61000);
            That(hung.IsCancellationRequested);
            rig.Open();
            Equal(rig.Asked("hello")[0]["token"], "fresh");
        }

        public static void ATokenIsRenewedByTheGatewaysClock()
        {
            int calls = 0;
            string claims = Convert.ToBase64String(System.Text.Encoding.UTF8.GetBytes("{\"exp\": 1100}")).TrimEnd('=');
            var rig = new Rig(options => options.GetToken = _ => Task.FromResult($"{++calls}.{claims}.x"));
            rig.Client.Poll();
            rig.Greet(now: 1000000).Pass(74990);
            Equal(calls, 1);
            rig.Pass(20);
            That(((string)rig.Asked("hello")[1]["token"])[0] == '2');
        }

        public static void WrongOptionsAreRefused()
        {
            Throws<ArgumentException>(() => new Rig(null, "127.0.0.1:7401").Dispose());
            Throws<ArgumentException>(() => new Rig(options => options.Timeout = TimeSpan.Zero).Dispose());
            Throws<ArgumentException>(() => new Rig(options =>
            {
                options.Guest = new GuestMemory();
                options.User = "ada";
            }).Dispose());
        }
    }
}
