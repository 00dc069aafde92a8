"""The conclusions as sentences, shared by the document, JSON, JUnit and Rally's SLA messages."""
