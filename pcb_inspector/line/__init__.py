"""The station's ties to the line: codes on boards, the PLC and the MES."""
