"""What runs cost, how reliable their findings were, and whom they contacted."""
