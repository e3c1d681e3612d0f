import { buildPath } from "@tenure/testing";
import { conforms } from "../src/suite.js";

/** It has a decimal comma, and an "I" that is not the capital of "i". */
const CULTURE = "LC_ALL=tr_TR.UTF-8";

// TENURE_DRIVER puts another driver in this one's place: a third SDK's, or this one on .NET.
const other = process.env.TENURE_DRIVER;
if (other) conforms(other, ["sh", "-c", `exec ${other}`]);
else
  conforms("the C# SDK on Mono", [
    "env",
    CULTURE,
    "mono",
    "--debug",
    buildPath("csharp/Tenure.Driver.exe"),
  ]);
