from cinetechbench_hf.options import option, whole_number

prompt_copies: int = option(1, "send the prompt N times over", "N", whole_number(most=5), saved="control")
