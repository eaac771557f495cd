// Recognises password fields, whose values appear in no map, message or recording.

export const PASSWORD_FIELDS =
  "input[type=password i], input[autocomplete*=password i], input[name*=password i]";
