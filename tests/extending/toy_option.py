from typing import Annotated

from cinetechbench_hf.options import Option, whole_number

prompt_copies: Annotated[int, Option("send the prompt N times over", "N", whole_number(most=5), saved="control")] = 1
