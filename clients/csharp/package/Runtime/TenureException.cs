using System;

namespace Tenure
{
    /// <summary>Why a call has failed, or a client or a mirror has closed.</summary>
    public sealed class TenureException : Exception
    {
        public TenureException(
            string code,
            string message,
            string reason = null,
            bool outcomeUnknown = false,
            Exception cause = null) : base(message, cause)
        {
            Code = code;
            Reason = reason;
            OutcomeUnknown = outcomeUnknown;
        }

        /// <summary>One of <see cref="ErrorCodes"/>. A newer server may have more.</summary>
        public string Code { get; }

        /// <summary>
        /// The game's own word for <c>refused</c>, or for <c>not_member</c> after its rules have kicked the user; and
        /// the admin's for <c>kicked</c> and <c>banned</c>.
        /// </summary>
        public string Reason { get; }

        /// <summary>The write may have taken effect. It has not done so twice.</summary>
        public bool OutcomeUnknown { get; }

        /// <summary>The request may have run, or may still.</summary>
        internal bool LeavesDoubt =>
            Code == ErrorCodes.Disconnected || Code == ErrorCodes.Unavailable || Code == ErrorCodes.Timeout;

        /// <summary>It says nothing about the request itself, which is worth sending again.</summary>
        internal bool MayPass =>
            LeavesDoubt || IsOverRate || Code == ErrorCodes.Overloaded || Code == ErrorCodes.TokenExpired;

        /// <summary>A subscription that ends so has not failed: its world or its client is done.</summary>
        internal bool IsOrdinaryEnd => Code == ErrorCodes.Closed || Code == ErrorCodes.NotMember;

        // Unlike an actor's too_fast, the gateway's is not the first reply to a write.
        private bool IsOverRate => Code == ErrorCodes.TooFast && Message.Contains("limits.requests_per_second");

        internal static TenureException Of(Exception cause, string code, string context) =>
            cause as TenureException ?? new TenureException(code, $"{context}: {cause.Message}", cause: cause);

        /// <summary>Of a kick or a ban, for which no reason need have been given.</summary>
        internal static TenureException Dismissal(string code, string what, string reason) =>
            string.IsNullOrEmpty(reason)
                ? new TenureException(code, what)
                : new TenureException(code, $"{what}: {reason}", reason);

        internal static TenureException Closed(string message) => new TenureException(ErrorCodes.Closed, message);
    }
}
