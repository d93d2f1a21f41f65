/** What a call is rejected with when its worker was stopped on purpose. */
export class Stopped extends Error {}

/** A failure of a host, which may well be over when the user tries again. */
export class HostFailure extends Error {}
