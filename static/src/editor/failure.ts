/** Something that did not work and is no fault of the code. Its message is for the user. */
export class Failure extends Error {}
