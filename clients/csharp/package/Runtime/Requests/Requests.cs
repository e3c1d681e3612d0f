using System;
using System.Threading;
using System.Threading.Tasks;

namespace Tenure
{
    /// <summary>The three ways to send what is not on a stream: a read, a write under a key, and one attempt.</summary>
    internal static class Requests
    {
        public static Task<T> Read<T>(
            this Connection connection,
            string op,
            Value fields,
            Func<Value, T> convert,
            CancellationToken cancellation) =>
            Insist(connection, op, fields, false, convert, cancellation);

        public static Task<T> WriteOnce<T>(
            this Connection connection,
            string op,
            Value fields,
            Func<Value, T> convert,
            CancellationToken cancellation) =>
            Insist(connection, op, Keyed(fields), true, convert, cancellation);

        /// <summary>One stage of a call that holds a turn.</summary>
        public static void WriteOnce(
            this Connection connection, Call call, Turn turn, string op, Value fields, Action<Value> next)
        {
            call.Abandon = new Insistence(connection, op, Keyed(fields), true, turn, outcome =>
            {
                if (outcome.Error != null) call.Fail(outcome.Error);
                else call.Continue(() => next(outcome.Result));
            }).Closed;
        }

        /// <summary>Sends one copy in its turn, or never.</summary>
        public static Task Attempt(
            this Connection connection, string op, Value fields, CancellationToken cancellation) =>
            connection.Hold<Value>(op, fields, (call, turn) =>
            {
                var request =
                    new Pending(connection, op, fields, true, outcome => call.Finish(outcome, result => result));
                call.Abandon = request.Abandon;
                Action send = () =>
                {
                    if (connection.Link == null)
                    {
                        request.Abandon(
                            new TenureException(
                                ErrorCodes.Disconnected, $"{op} was not sent: the client is not connected"));
                        return;
                    }
                    request.Send(connection.Link, Value.Missing, error =>
                    {
                        if (error != null) request.Abandon(error);
                    });
                };
                if (connection.Link == null) send();
                else turn.WhenDue(send);
            }, cancellation);

        /// <summary>
        /// Holds a turn until a call of several stages has settled. The call begins before the turn is due.
        /// </summary>
        public static Task<T> Hold<T>(
            this Connection connection,
            string op,
            Value fields,
            Action<Call<T>, Turn> begin,
            CancellationToken cancellation) =>
            Call.Start<T>(connection.Loop, call =>
            {
                Turn turn = connection.Turns.Take(op, fields);
                call.Settled += turn.End;
                begin(call, turn);
            }, cancellation);

        /// <summary>As <see cref="Hold"/>, but the call begins when the turn is due.</summary>
        public static Task<T> InTurn<T>(
            this Connection connection,
            string op,
            Value fields,
            Action<Call<T>> begin,
            CancellationToken cancellation) =>
            connection.Hold<T>(
                op, fields, (call, turn) => turn.WhenDue(() => call.Continue(() => begin(call))), cancellation);

        private static Task<T> Insist<T>(
            Connection connection,
            string op,
            Value fields,
            bool writes,
            Func<Value, T> convert,
            CancellationToken cancellation) =>
            Call.Start<T>(connection.Loop, call =>
            {
                call.Abandon = new Insistence(
                    connection, op, fields, writes, null, outcome => call.Finish(outcome, convert)).Closed;
            }, cancellation);

        private static Value Keyed(Value fields) =>
            fields["key"].Exists ? fields : fields.With("key", Connection.RandomId());
    }
}
