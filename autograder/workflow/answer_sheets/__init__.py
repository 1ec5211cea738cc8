"""Answer sheets, into which assistants type what students wrote on paper."""
