// A form of controlled inputs, with validation of its own.
import { Alert, Button, Stack, TextField } from "@mui/material";
import { useState } from "react";
import { show, useReported } from "./react.jsx";
import { save } from "./report.js";

function Signup() {
  const [values, setValues] = useReported("form", { Name: "", Email: "", Phone: "", Notes: "None yet" });
  const [errors, setErrors] = useState({});
  const [message, setMessage] = useState("");
  const submit = async (/** @type {import("react").FormEvent} */ event) => {
    event.preventDefault();
    const isValid = values.Phone.startsWith("+");
    setErrors(isValid ? {} : { Phone: "Start with a country code" });
    if (isValid) setMessage(await save(values));
  };
  return (
    <Stack component="form" spacing={2} sx={{ width: 400 }} onSubmit={submit}>
      {Object.entries(values).map(([name, value]) => (
        <TextField
          key={name}
          label={name}
          value={value}
          multiline={name === "Notes"}
          error={name in errors}
          helperText={errors[name]}
          onChange={(event) => setValues({ ...values, [name]: event.target.value })}
        />
      ))}
      <Button type="submit">Register</Button>
      {message && <Alert id="result">{message}</Alert>}
    </Stack>
  );
}

show(Signup);
